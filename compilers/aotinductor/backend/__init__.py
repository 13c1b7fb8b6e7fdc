"""The part of AOTInductor that runs in the sandbox."""
