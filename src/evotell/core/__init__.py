"""The contracts between spaces, strategies, controllers and the driver."""
