"""From a layer and a formula to what a model needs: rows, a design and neighbours."""
