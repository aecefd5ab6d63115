// The GPU side of `stripes.rs`, with a linked list for each stripe. A link is an index plus one, and zero ends a list.
// Scratch holds the greatest reach, then the link after each circle, then the head of each stripe.

fn link_word(index: u32) -> u32 { return 1u + index; }
fn head_word(stripe: u32) -> u32 { return 1u + circle_count() + stripe; }

fn height() -> u32 { return max(2u * atomicLoad(&scratch[0]), world_size().y / circle_count() + 1u); }

fn stripe_count() -> u32 {
    let stripes = world_size().y / height();
    return select(1u, stripes, stripes > 2u);
}

fn stripe_of(index: u32) -> u32 { return min(centre(index).y / height(), stripe_count() - 1u); }

fn measure(index: u32) {
    atomicMax(&scratch[0], reach(index));
}

fn join_stripe(index: u32) {
    atomicStore(&scratch[link_word(index)], atomicExchange(&scratch[head_word(stripe_of(index))], index + 1u));
}

fn test_list(index: u32, word: u32) {
    for (var link = atomicLoad(&scratch[word]); link != 0u; link = atomicLoad(&scratch[link_word(link - 1u)])) {
        test(index, link - 1u);
    }
}

fn search(index: u32) {
    test_list(index, link_word(index));
    let stripe = stripe_of(index);
    let next = (stripe + 1u) % stripe_count();
    if next > stripe || (next < stripe && is_periodic().y) {
        test_list(index, head_word(next));
    }
}
