"""One step by itself, with no regard to the text around it.

`steps` reads a step, `judging` refutes or proves it, and `diagnosis` finds the edit that mends it.
Whether a step that fails was a slip is for `checker` to say.
"""
