"""The learner of Kobele et al., "Induction of Prototypes in a Robotic Setting using Local Search MDL"."""
