export const connecting = {
  Connecting: {
    bad_connection: "The text, a variable, a service or a certificate's file is wrong; nothing was dialled",
    unreachable: "No host answered, had room, or met `target_session_attrs`",
    tls_failed: "The server has no TLS, or its certificate did not pass",
    password_required: "The server wants a password",
    wrong_password: "The server wants another password",
    login_refused: "The server turned this user away",
    unknown_database: "The server has no such database",
    server_too_old: "PostgreSQL 13 or older",
    connection_lost: "The server rolls back what was not committed",
    commit_unknown: "The connection was lost during COMMIT and is not back; `yore runs` shows whether the run landed",
    transaction_pooler: "A previewed plan needs a direct connection or a session pool",
    demo_in_use: "Another process has the practice warehouse open",
    demo_format: "Another release made the practice warehouse; reset it",
    demo_failed: "The embedded server could not start",
    not_demo: "Only the practice warehouse can be moved on by a day",
  },
} as const;
