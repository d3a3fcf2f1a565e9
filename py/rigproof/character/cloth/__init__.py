"""Hair and loose garments: their chains of bones, the finding `cloth`, and growing chains where there are none."""
