"""Claims in their context to verdicts and fixes, in five stages that `api` runs.

1. `documents` and `outline` give problems, parts, formulas, and what the prose says.
2. `planning` gives each relation sign one of the `roles`, by its form, and keeps the `context`.
3. `kinds` settles one reading for all the lines of a part.
4. `examining` tries a line on each footing, with the `record` of earlier equations. The package
   `judge` refutes or proves one such try.
5. If all fail, `explanations` weighs the slip that `judge` finds against its `rivals`, at the
   prices in `costs`. `sketching` takes a second look at what is still open.

What a line means is settled in the first three, before anything asks whether it is true.
"""
