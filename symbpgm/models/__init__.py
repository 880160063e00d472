"""Networks: variables, parameters and the potentials whose product is the distribution."""
