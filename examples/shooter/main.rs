//! A ship against a fleet. Run it with `cargo run --release --example shooter`.

#[path = "../common/burst.rs"]
mod burst;
mod game;

fn main() -> carom::Result<()> {
    let mut game = game::Game::default();
    carom::play::play(game::scene()?, game::options(), move |simulation, input, sketch| {
        game.frame(simulation, input, sketch)
    })
}
