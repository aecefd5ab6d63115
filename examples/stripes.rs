//! Adds a broad phase from outside the crate, and has it checked and timed with the rest.
//!
//! `stripes` cuts the world into level stripes as tall as the largest circle, and tests each circle against its own
//! stripe and the next. Run it with `cargo run --release --example stripes`.

use std::ops::Range;
use std::process::ExitCode;

use carom::bench::{Bench, Circles, Pairs, Strategy};

#[derive(Clone, Default)]
struct Stripes {
    /// The circles in each stripe, in order of index.
    members: Vec<Vec<usize>>,
    height: u32,
}

impl Stripes {
    /// The last stripe takes the remainder.
    fn stripe_of(&self, circles: &Circles, index: usize) -> usize {
        ((circles.centre(index)[1] / self.height) as usize).min(self.members.len() - 1)
    }
}

impl Strategy for Stripes {
    fn build(&mut self, circles: &Circles) {
        let (count, [_, world]) = (circles.count(), circles.world_size());
        let greatest = (0..count).map(|index| circles.reach(index)).max().unwrap_or(1);
        self.height = (2 * greatest).max(world / count.max(1) as u32 + 1);
        // Round a periodic axis, each of two stripes would be the next of the other.
        let stripes = Some(world / self.height).filter(|&stripes| stripes > 2).unwrap_or(1);
        self.members.resize(stripes as usize, Vec::new());
        self.members.iter_mut().for_each(Vec::clear);
        for index in 0..count {
            let stripe = self.stripe_of(circles, index);
            self.members[stripe].push(index);
        }
    }

    fn query(&self, circles: &Circles, share: Range<usize>, pairs: &mut Pairs) {
        for index in share {
            let stripe = self.stripe_of(circles, index);
            let earlier = self.members[stripe].iter().take_while(|&&other| other < index);
            earlier.for_each(|&other| pairs.test(index, other));
            let next = (stripe + 1) % self.members.len();
            if next > stripe || (next < stripe && circles.is_periodic()[1]) {
                self.members[next].iter().for_each(|&other| pairs.test(index, other));
            }
        }
    }

    fn bytes(&self) -> usize {
        self.members.iter().map(|members| size_of_val(members) + size_of_val(&members[..])).sum()
    }
}

fn bench(count: u32) -> Bench {
    Bench::default()
        .strategy("stripes", Stripes::default())
        .shader("stripes", include_str!("stripes.wgsl"), &["measure", "join_stripe", "search"], 2)
        .layout("dense-gas")
        .layout("strip")
        .layout("ratio-100")
        .count(count)
}

fn main() -> carom::Result<ExitCode> {
    let report = bench(10_000).run()?;
    println!("{report}");
    Ok(if report.is_correct() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn stripes_finds_the_same_pairs_on_both_back_ends() {
    let report = bench(600).budget(std::time::Duration::ZERO).run().unwrap();
    assert!(report.is_correct(), "{report}");
    assert_eq!(report.to_json().matches(r#""strategy":"stripes""#).count(), 6, "{report}");
}
