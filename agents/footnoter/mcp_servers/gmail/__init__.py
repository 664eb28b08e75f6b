"""Email over SMTP and IMAP."""
