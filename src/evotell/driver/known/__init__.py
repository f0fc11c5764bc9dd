"""Earlier results to start from, in all the forms that `known=` takes."""
