from matseek.benchmarks.indexing import measure_indexing


def test_the_benchmark_embeds_each_generated_set_once():
    embedded = []
    times = measure_indexing(3, progress=lambda stage, done, _: stage == "Indexing" and embedded.append(done))
    assert (times.sets, embedded) == (3, [0, 1, 2, 3])
