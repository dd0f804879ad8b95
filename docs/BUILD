exports_files(["schemes.md"])
