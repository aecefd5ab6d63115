//! Digging through terrain under a million grains. Run it with `cargo run --release --example dig`.

#[path = "../common/fit.rs"]
mod fit;
mod game;

use std::time::Duration;

const FULL: usize = 1_000_000;
/// A frame of the sand as it falls may take this long. It costs a few times as much once it has landed.
const BUDGET: Duration = Duration::from_millis(4);

fn main() -> carom::Result<()> {
    let (scene, mut game) = (fit::fitted(game::scene()?, game::scene_of, FULL, BUDGET)?, game::Game::default());
    carom::play::play(scene, game::options(), move |simulation, input, sketch| game.frame(simulation, input, sketch))
}
