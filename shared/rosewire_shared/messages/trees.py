"""Rose trees as they travel from mvbrt through transr to the clusterer."""

import numpy as np

# How a node came of its two operands. In a left absorb, the left one took the right one as a child.
JOIN, LEFT_ABSORB, RIGHT_ABSORB, COLLAPSE = range(4)
RELATIONS = 4
NONE = -1
FORGOTTEN = 0  # It stands in place of the leaf that took in a retired one.
# An embedding has axes for a node's words, then for their meaning, and then for its places and links.
WORD_AXES, MEANING_AXES, TAG_AXES = slice(0, 128), slice(128, 192), slice(192, 256)
EMBEDDING_SIZE = TAG_AXES.stop

# A node for every leaf and every merge, operands first. (left, relation, right) is TransR's triplet.
NODE = np.dtype(
    [
        ("leaf", "<u8"),  # A lasting id; 0 for a merge.
        ("size", "<i8"),  # The number of posts below it.
        ("left", "<i4"),
        ("right", "<i4"),
        ("relation", "<i4"),
        ("merged_into", "<i4"),  # The merge it was an operand of; NONE for a root.
        ("root", "<i4"),
        # An absorb or a collapse gave its children to another node, so the tree does not show it.
        ("dissolved", "<i4"),
    ]
)
