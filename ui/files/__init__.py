"""Files that people bring or take away: rosters, gradebooks, exports and pictures."""
