"""What each explanation of a failing step costs. The cheapest one wins.

A step is wrong if a slip is cheaper than every rival by `MARGIN`, and a suspect if it is cheaper by
`SUSPICION`. A cost is roughly how surprised a grader would be. `benchmarks/planted.py` tests them.
"""

MARGIN = 2
SUSPICION = 1

# A slip, by what mends it. A line that one small edit makes true was not meant otherwise.
SMALL_EDIT = 1  # a sign, a number, a transpose, a power, or the order of factors
INDEX_EDIT = 1.5  # xᵢ for xⱼ
AMID_WORK = 1.5  # a term or symbol is wrong, where much else was worked out rightly
FEW_ENTRIES = 2  # of a matrix are wrong; the others show that it was read rightly
MISSING_CONDITION = 2  # it is right for a symmetric matrix, or on a narrower range
SYMBOL_EDIT = 3  # a term or a symbol more or less, which may only show a special value
TURNED_INEQUALITY = 3
OTHER_NUMBER = 4  # in arithmetic, where some other number mends any line
REPETITION = 4  # the mended line merely repeats the other side, or the line before
LOST_SOLUTION = 4  # a root is missing, or ⇔ holds one way only
NO_EDIT = 5

# The writer did not claim it.
NOT_CLAIMED = 1  # an option of a quiz, or a factor where the text drops constants
ROUNDED_INPUTS = 1
APPROXIMATE = 3
# It is not an identity, but was never meant as one.
CALLED_GIVEN = 2.5  # after "solve" or "where"
PARALLEL_SIDES = 2.5  # they differ only in signs and numbers, as when two scores are set equal
GIVEN_BY_FORM = 3  # Ax = b, in which nothing could cancel
ANOTHER_EQUATION = 4  # of a system; or it follows from something other than the line before
FAR_EQUATION = 2.5  # the same, where its source is some way back and not all was understood
CONCLUDED_OTHERWISE = 5  # the same, though the text says "so"
VALUE_AT_A_POINT = 3
ROW_OPERATION = 4.5
SAME_ZEROS = 2  # a factor is lost in something that is then set to zero
# A letter has silently changed its meaning.
EARLIER_MEANING = 1  # it holds with a definition that was replaced
RESCALED_NAME = 2  # a likelihood becomes a loss, and a sum a mean
REUSED_IN_NEW_PART = 2.5
REUSED_NAME = 5
VALUE_OF_ONE_CASE = 1.5  # the letter has several in its problem
VECTOR_AS_NUMBER = 2.5
# An earlier line is wrong, and this one may follow from what was meant there.
UNCARRIED_SLIP = 2.5
# Something is taken for granted.
SPOKEN_PROPERTY = 1  # the prose speaks of symmetry, and symmetry would do
CUSTOMARY_PROPERTY = 2.5  # Σ is symmetric, U orthogonal, y a label
TACIT_PROPERTY = 4
TACIT_RANGE = 5  # that an inequality, or the choice of a root, rests on
# Something was said of the symbols in the difference of the sides, and we could not use it.
UNREAD_MEANING = 3  # a definition, a new symbol, or a term that is opaque to us
UNCHECKED_LINE = 3  # between the two sides that are compared
UNREAD_STRUCTURE = 3.5  # "centred", "eigenvector"
UNUSED_EQUATION = 4
VANISHED_SYMBOL = 5  # one side lacks a symbol, for a reason that may be given elsewhere
ELIMINATED_SYMBOL = 3.5  # its source has one that it lacks
UNREAD_MENTION = 5
# We misread it.
OTHER_READING = 2  # it holds in a reading that is too far-fetched to pass it
UNLIKELY_READING = 2.5  # such as p(x) as a product, or a derivative that is zero for lack of its x
ABSURD_REPAIR = 3  # such as a coefficient 160000/1939
DOUBTFUL_NOTATION = 3.5
SKETCHED = 4  # what it rests on was found by trying numbers
ANNOUNCED_OF_ANOTHER = 4  # "the gradient" may be that of another function
AMONG_UNCHECKED = 4.5  # lines near it, with its symbols, were not understood
SHORT_AMID_UNCHECKED = 2.5  # the same, and it is so short that an edit may mend it by chance
AND_FAR_FROM_RIGHT = 1.5  # is added to that if no edit mends it, which leaves it a suspect
GUESSED_SHAPES = 5  # they do not fit, but the text has not declared them here
SLIGHT_DOUBT = 5
UNANCHORED = 5.5  # an equation amid prose, which continues nothing that we have verified
MERE_GUESS = 4  # a rival of this cost or more has no sign in the text for it, and so
AND_ALL_UNDERSTOOD = 2  # costs this much more where the rest of the problem was followed
MISREADING = 7  # of a closed context, in which every symbol has a known meaning

MISFIT = 6  # what a line pays in `kinds` if its shapes cannot fit
