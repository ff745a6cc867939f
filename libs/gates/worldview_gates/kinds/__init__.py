"""How each kind of evaluation is held to a gate's rules."""
