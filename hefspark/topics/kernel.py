"""Exact collapsed Gibbs sampling for LDA, in word-major order.

A token of word w in document d takes topic k with probability proportional to

    (n_dk + α) · weight_k,   where weight_k = (n_wk + β) / (n_k + Vβ)

and no count includes the token itself. All tokens of one word are sampled together, so the K
weights stay in the first-level cache. The n_dk part is then one look at each other token of
the document, and the α part a two-level search: running sums of blocks, then one block.
"""

import numpy as np
from numpy import float32, uint64  # an unsigned index skips Numba's wrap-around check

from hefspark.text.compiled import compiled
from hefspark.topics.documents import MAX_DOCUMENT_LENGTH
from hefspark.topics.vector import (
    LANES,
    add_from,
    add_up,
    count_at_most,
    count_sums_at_most,
    prefetch,
)

GROUP = 8
"""Documents are padded to a multiple of this many tokens, which are looked at together."""

_PREFETCH_AHEAD = 8


@compiled
def sample(
    word_starts: np.ndarray,
    document_starts: np.ndarray,
    document_lengths: np.ndarray,
    positions: np.ndarray,
    topics: np.ndarray,
    words: np.ndarray,
    other_starts: np.ndarray,
    other_topics: np.ndarray,
    other_counts: np.ndarray,
    topic_totals: np.ndarray,
    alpha: float32,
    beta: float32,
    sweeps: int,
    state: uint64,
) -> None:
    """Resample the `topics` of `words` in place, `sweeps` times, from the random `state`.

    word_starts: (V + 1,) where each word's tokens start in the four token arrays.
    document_starts, document_lengths, positions: (tokens,) the token's document, as a span of
        the padded corpus in reading order, and its place in that span.
    topics: (tokens,) z.
    other_*: the (words, K) counts of tokens held elsewhere, as CSR arrays; they stay fixed.
    topic_totals: (K,) n_k over all tokens, here and elsewhere.
    """
    topic_count, word_count, token_count = len(topic_totals), len(word_starts) - 1, len(topics)
    if token_count == 0:
        return
    blocks = -(-topic_count // LANES)
    top_lanes = -(-blocks // LANES) * LANES
    absent = blocks * LANES  # a topic of weight 0, for padding and for the token being drawn
    totals, all_beta = topic_totals.astype(np.int32), float32(word_count * beta)
    counts, scale = np.zeros(absent, np.int32), np.zeros(absent, float32)
    scale[:topic_count] = 1 / (topic_totals + all_beta)
    weights = np.zeros(absent + 1, float32)
    sum_before = np.zeros(top_lanes + 1, float32)  # of the weights of all earlier blocks
    mass_before = np.zeros(MAX_DOCUMENT_LENGTH, float32)  # of the document's earlier groups
    reading_order = np.full(document_starts.max() + MAX_DOCUMENT_LENGTH + 1, absent, np.uint16)
    for token in range(token_count):
        reading_order[document_starts[token] + positions[token]] = topics[token]

    def shift(topic: uint64, step: int) -> float32:
        """Add a token to a topic or take one away, and return the change in its weight."""
        counts[topic] += step
        totals[topic] += step
        scale[topic] = float32(1) / (float32(totals[topic]) + all_beta)
        weight = (float32(counts[topic]) + beta) * scale[topic]
        change = weight - weights[topic]
        weights[topic] = weight
        for lane in range(0, top_lanes, LANES):
            add_from(sum_before, lane + 1, np.int64(topic // uint64(LANES)) - lane, change)
        return change

    def weight_at(slot: np.int64) -> float32:
        return weights[reading_order[uint64(slot)]]

    def four_weights(slot: np.int64) -> float32:
        pair = weight_at(slot) + weight_at(slot + 1)
        return pair + (weight_at(slot + 2) + weight_at(slot + 3))

    for _ in range(sweeps):
        for row, word in enumerate(words):
            first, end = word_starts[word], word_starts[word + 1]
            if first == end:
                continue
            counts[:] = 0
            for entry in range(other_starts[row], other_starts[row + 1]):
                counts[uint64(other_topics[uint64(entry)])] = other_counts[uint64(entry)]
            for token in range(first, end):
                counts[topics[uint64(token)]] += 1
            for topic in range(absent):
                weights[topic] = (float32(counts[topic]) + beta) * scale[topic]
            weight_sum = float32(0)
            for block in range(blocks):
                weight_sum += add_up(weights, block * LANES)
                sum_before[block + 1] = weight_sum
            sum_before[blocks:] = weight_sum

            for token in range(first, end):
                here, ahead = uint64(token), uint64(min(token + _PREFETCH_AHEAD, token_count - 1))
                prefetch(reading_order, document_starts[ahead])
                prefetch(reading_order, document_starts[ahead] + document_lengths[ahead])
                start = np.int64(document_starts[here])
                groups = (document_lengths[here] + GROUP - 1) // GROUP
                own_slot = uint64(start + positions[here])
                reading_order[own_slot] = absent
                weight_sum += shift(uint64(topics[here]), -1)

                mass = float32(0)
                for group in range(groups):
                    at = start + GROUP * group
                    mass += four_weights(at) + four_weights(at + 4)
                    mass_before[uint64(group + 1)] = mass
                # Knuth's 64-bit congruential generator; its top 24 bits fill a float32.
                state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
                uniform = float32(np.int32(state >> uint64(40))) * float32(2.0**-24)
                draw = uniform * (mass + alpha * weight_sum)

                if draw < mass:
                    group = 0
                    while mass_before[uint64(group + 1)] <= draw:
                        group += 1
                    draw -= mass_before[uint64(group)]
                    at = found = start + GROUP * group
                    partial = float32(0)
                    for offset in range(GROUP - 1):
                        partial += weight_at(at + offset)
                        found += partial <= draw
                    drawn = np.int64(reading_order[uint64(found)])
                else:
                    draw, block = (draw - mass) / alpha, 0
                    for lane in range(0, top_lanes, LANES):
                        block += count_at_most(sum_before, lane + 1, draw)
                    block = min(block, blocks - 1)
                    draw -= sum_before[uint64(block)]
                    drawn = block * LANES + count_sums_at_most(weights, block * LANES, draw)

                # About once in ten million draws, rounding carries one past the last weight.
                new = uint64(drawn if drawn < topic_count else topics[here])
                weight_sum += shift(new, 1)
                reading_order[own_slot] = topics[here] = new


@compiled
def count_topics(
    word_starts: np.ndarray, topics: np.ndarray, words: np.ndarray, topic_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """n_wk as the (data, indices, indptr) of a (words, K) CSR matrix, in no order within a row."""
    data, indices = np.empty(len(topics), np.int32), np.empty(len(topics) + 1, np.int32)
    starts, counts = np.zeros(len(words) + 1, np.int32), np.zeros(topic_count, np.int32)
    filled = 0
    for row, word in enumerate(words):
        for token in range(word_starts[word], word_starts[word + 1]):
            topic = topics[uint64(token)]
            indices[uint64(filled)] = topic
            filled += counts[topic] == 0
            counts[topic] += 1
        for entry in range(starts[row], filled):
            topic = uint64(indices[entry])
            data[entry], counts[topic] = counts[topic], 0
        starts[row + 1] = filled
    return data[:filled].copy(), indices[:filled].copy(), starts
