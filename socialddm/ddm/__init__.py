"""The mathematics of drift-diffusion."""
