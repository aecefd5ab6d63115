//! A pinball table. Run it with `cargo run --release --example pinball`.

mod game;

fn main() -> carom::Result<()> {
    let mut game = game::Game::default();
    carom::play::play(game::scene()?, game::options(), move |simulation, input, sketch| {
        game.frame(simulation, input, sketch)
    })
}
