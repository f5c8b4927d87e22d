# Saved queries for app.sql: mcp-sqlite app.db --queries queries.yaml
version: 1

queries:
  - name: query_users
    description: List the newest users.
    sql: |
      SELECT id, name, email, plan FROM users ORDER BY created_at DESC LIMIT :limit
    parameters:
      - name: limit
        type: integer
        description: How many
        default: 10
        min: 1
        max: 1000

  - name: query_log_count
    description: Count the log lines of the last days, by level.
    sql: |
      SELECT level, count(*) AS lines
      FROM logs
      WHERE created_at >= datetime('now', '-' || :days || ' days')
        AND (:level IS NULL OR level = :level) -- a parameter that is left out is NULL
      GROUP BY level
    parameters:
      - name: days
        type: integer
        description: How many days back
        required: true
        min: 1
      - name: level
        type: string
        description: Only this level
        enum: [info, warning, error]

  # This one is offered only with --write.
  - name: set_plan
    description: Move a user to another plan.
    write: true
    sql: |
      UPDATE users SET plan = :plan WHERE id = :user_id RETURNING name, plan
    parameters:
      - {name: user_id, type: integer, description: The user's id, required: true}
      - {name: plan, type: string, description: The new plan, required: true, enum: [free, pro]}

tables:
  - name: logs
    note: One row for each event.
    columns:
      created_at: UTC
      user_id: NULL for the system's own events

resources:
  - uri: config://app
    name: App settings
    description: The current settings.
    sql: SELECT key, value FROM settings ORDER BY key
  - uri: docs://plans
    name: Plans
    text: The free plan has one project. The pro plan has any number.

prompts:
  - name: analyze_user
    description: Review one user's recent activity.
    parameters:
      - {name: user_id, type: integer, description: The user's id, required: true}
    template: |
      Look up user {{user_id}} and their log lines of the last 30 days.
      Sum up what they did, and point out any errors that repeat.
