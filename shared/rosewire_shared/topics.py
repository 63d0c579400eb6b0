"""What lda tells mvbrt of each post: the post-topic view."""

import numpy as np

NO_TOPIC = 0
MIXTURE = np.dtype(
    [
        ("topic", "<u8"),  # The topic with most of the post's words.
        ("second_topic", "<u8"),
        ("second_share", "<f8"),  # The second topic's part of the post.
    ]
)
