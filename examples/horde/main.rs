//! A horde that seeks the player. Run it with `cargo run --release --example horde`.

#[path = "../common/fit.rs"]
mod fit;
mod game;

use std::time::Duration;

const FULL: usize = 200_000;
/// A frame of the horde as it starts may take this long. It costs several times as much once it has crowded together.
const BUDGET: Duration = Duration::from_millis(1);

fn main() -> carom::Result<()> {
    let (scene, mut game) = (fit::fitted(game::scene()?, game::scene_of, FULL, BUDGET)?, game::Game::default());
    carom::play::play(scene, game::options(), move |simulation, input, sketch| game.frame(simulation, input, sketch))
}
