"""What outlives a page: the process, its visitors, their workspaces and their runs."""
