/**/lab_page:
  ros__parameters:
    port: 8080  # 0 for any free one. Each room on a machine needs its own

    # The page can move the arm, so by default only this machine reaches it. For a tablet or a phone,
    # give this machine's address (or 0.0.0.0 for all of them) and a token.
    host: 127.0.0.1
    token: ""  # 16 characters or more; `openssl rand -hex 16` makes one
