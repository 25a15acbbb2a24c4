"""Lines of mathematics, tried with a plain number for every symbol.

A true line stays true when its matrices are 1×1, its sums have three terms, and its unknown
functions are any functions at all. Such a sketch needs no shapes, so it never fails to read a line,
and it is quick enough to try every earlier line as the source and every small edit as the slip. It
cannot see a transpose or the order of factors, so it proves nothing.
"""
