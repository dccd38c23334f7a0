"""The sandbox: isolation (bubblewrap, Landlock, seccomp) and resource limits for code that ants wrote."""
