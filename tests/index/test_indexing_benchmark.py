from matseek.benchmarks.indexing import rerun


def test_the_benchmark_embeds_each_generated_set_once():
    embedded = []
    rerun(3, progress=lambda stage, done, _: stage == "Indexing" and embedded.append(done))
    assert embedded == [0, 1, 2, 3]
