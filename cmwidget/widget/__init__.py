"""The widgets: typed traits, and panels that send data to the front end and apply its actions."""
