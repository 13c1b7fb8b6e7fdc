"""From outcomes to bugs: verdicts, signatures, known bugs and the first divergence."""
