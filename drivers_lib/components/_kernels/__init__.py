"""The compiled loops. `solvers` prepares their arrays."""
