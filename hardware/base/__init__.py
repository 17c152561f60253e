"""What every layer uses: boards, events, lights, errors, and the reading of files."""
