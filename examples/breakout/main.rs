//! A paddle, a ball and a wall of bricks. Run it with `cargo run --release --example breakout`.

#[path = "../common/burst.rs"]
mod burst;
mod game;

fn main() -> carom::Result<()> {
    let mut game = game::Game::default();
    carom::play::play(game::scene()?, game::options(), move |simulation, input, sketch| {
        game.frame(simulation, input, sketch)
    })
}
