//! Shapes to drag, steer, turn and scale. Run it with `cargo run --release --example shapes`.

mod game;

fn main() -> carom::Result<()> {
    let mut game = game::Game::default();
    carom::play::play(game::scene()?, game::options(), move |simulation, input, sketch| {
        game.frame(simulation, input, sketch)
    })
}
