"""Training, data sets, evaluation and benchmarks. They import the product, which never imports them."""
