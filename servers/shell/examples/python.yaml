# A Python project: mcp-shell --policy python.yaml ~/project
# Tests are arbitrary code. They may read the project, but not change it or use the network.
# pyenv's shims also need --read-only-dir ~/.pyenv.
allow: [python3 -m pytest, python3 -m unittest]
path: [.venv/bin] # searched first, if the project has one
env: [PYTHONDONTWRITEBYTECODE=1, "PYTEST_ADDOPTS=-p no:cacheprovider"]
tools:
  - name: run_tests_matching
    description: Run the pytest tests whose names match.
    run: python3 -m pytest -q -k {expression}
    timeout: 10m
    parameters:
      - {name: expression, type: string, description: "As for pytest -k, such as 'parse and not slow'"}
