"""Models whose effects change from place to place: GWR and MGWR."""
