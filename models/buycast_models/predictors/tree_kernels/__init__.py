"""Two ways to evaluate trees, each with a layout derived from the stored form.

Both add the leaves as whole multiples of one tiny unit. Integer sums are exact in any order, so a row's
result is the same to the bit whichever kernel and batch it meets.
"""
