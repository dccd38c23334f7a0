"""The council: five short turns that end in a typed verdict. A scenario configures it with a `Charter`."""
