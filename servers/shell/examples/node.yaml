# A Node project: mcp-shell --policy node.yaml ~/project
# Scripts are arbitrary code. They may change the project, but not use the network.
# If a version manager installed node, add its folder: --path ~/.nvm/versions/node/v24.0.0/bin
allow: [npm test, npm run, npm ls, node --test]
write: true # test runners keep caches in node_modules
env: [CI=true, npm_config_update_notifier=false]
tools:
  - name: run_test_file
    description: Run the project's tests in one file.
    run: npm test -- {file}
    timeout: 10m
    parameters:
      - {name: file, type: string, description: The test file}
