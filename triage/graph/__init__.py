"""The parts of triage that are particular to graph cases."""
