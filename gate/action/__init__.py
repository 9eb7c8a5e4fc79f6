"""The GitHub Action: `python -I -m gate.action`."""
