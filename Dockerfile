# A runner builds this with no arguments. Another base needs `python` (3.11 to 3.14) with pip, bash and apt-get.
ARG BASE_IMAGE=python:3.12-slim
FROM ${BASE_IMAGE}

# One step, because a hosted runner keeps no layers and the script does its parts side by side.
COPY . /tmp/ragate
RUN bash /tmp/ragate/container/install.sh && rm -rf /tmp/ragate

# This leads the action from the container's localhost to the runner's, and is withheld from the app. Any other
# variable would reach the app. There is no USER or WORKDIR: a runner needs root, and sets the working folder itself.
ENV RAGATE_ROUTES=/proc/net/route

# Exec form: a shell would drop INPUT_GITHUB-TOKEN. -I: the user's files, in the working folder, are never imported.
ENTRYPOINT ["python", "-I", "-m", "gate.action"]
