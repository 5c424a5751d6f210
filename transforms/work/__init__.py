"""How the stages run on Beam, and the temporary files in which they hand data to each other."""
