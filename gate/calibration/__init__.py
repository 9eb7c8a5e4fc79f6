"""Measuring a judge against labels, and fitting the keyless judge's cut-offs to them."""

from gate.calibration.agreement import Agreement, measure
from gate.calibration.cutoffs import CutoffFit, fit_cutoffs, require_fittable, save_fits
from gate.calibration.judged_rows import judge_rows
from gate.calibration.labels import export_sheet, read_labelled

__all__ = [
    "Agreement",
    "CutoffFit",
    "export_sheet",
    "fit_cutoffs",
    "judge_rows",
    "measure",
    "read_labelled",
    "require_fittable",
    "save_fits",
]
