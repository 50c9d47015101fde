"""The learner on other architectures, small and random, with a real tokenizer and chat template.

The contract suite, which drives it from TypeScript, is in test/agents/learners.
"""

import base64
import copy

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
peft = pytest.importorskip("peft")

from d2gym.learner import cache, checkpoint, sampling  # noqa: E402
from d2gym.learner.chat import Chat  # noqa: E402
from d2gym.learner.layout import plan_batches  # noqa: E402
from d2gym.learner.learner import Learner  # noqa: E402
from d2gym.learner.wire import Passage, Refusal  # noqa: E402

ADAM = {"beta1": 0.9, "beta2": 0.99, "epsilon": 1e-8, "weightDecay": 0, "clipNorm": 1}
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
GROUPED = {"intermediate_size": 16, "num_key_value_heads": 1, "head_dim": 8, "tie_word_embeddings": True}
ARCHITECTURES = {
    "gpt2": {},
    "qwen2": GROUPED,
    "qwen3": GROUPED,
    "mistral": {**GROUPED, "sliding_window": 6},
}


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="module", params=ARCHITECTURES)
def folder(request, tokenizer, tmp_path_factory):
    sizes = {**SIZES, **ARCHITECTURES[request.param], "vocab_size": len(tokenizer), "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(request.param, **sizes)
    torch.manual_seed(0)
    path = tmp_path_factory.mktemp(request.param)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(path)
    tokenizer.save_pretrained(path)
    return str(path)


def sample(learner):
    settings = {"temperature": 0.9, "topP": 1, "maxTokens": 4}
    requests = [
        {"messages": [user("Hi" + " there" * (seed % 3))], "seed": seed, **settings} for seed in range(6)
    ]
    return learner.generate({"requests": requests})["results"]


def step(learner, sequences):
    weights = [[float(on) for on in sequence["mask"]] for sequence in sequences]
    return learner.step({"sequences": sequences, "weights": weights, "learningRate": 0.01})


def plain_logprobs(model, sequence):
    tokens = torch.tensor(sequence["tokens"])
    with torch.no_grad():
        logprobs = (model(tokens[None]).logits[0, :-1] / sequence["temperature"]).log_softmax(-1)
    return [0, *(logprobs.gather(1, tokens[1:, None])[:, 0] * torch.tensor(sequence["mask"][1:])).tolist()]


@pytest.mark.parametrize("lora", [None, {"rank": 2}])
def test_sampling_scoring_and_the_saved_model_agree_with_a_plain_forward_pass(folder, lora, tmp_path):
    learner = Learner(folder, {"optimizer": ADAM, "lora": lora}, 1)
    step(learner, [reply["sequence"] for reply in sample(learner)])
    names = checkpoint.save(learner, tmp_path)
    loader = peft.AutoPeftModelForCausalLM if lora else transformers.AutoModelForCausalLM
    saved = loader.from_pretrained(tmp_path).eval()
    resumed = Learner(folder, {"optimizer": ADAM, "lora": lora}, 2)
    checkpoint.load(resumed, tmp_path, names)

    replies = sample(learner)
    scores = resumed.score({"sequences": [reply["sequence"] for reply in replies]})["scores"]
    for reply, score in zip(replies, scores, strict=True):
        expected = pytest.approx(plain_logprobs(saved, reply["sequence"]), abs=1e-3)
        assert reply["scores"]["logprobs"] == expected
        assert score["logprobs"] == expected


def test_replies_that_branch_end_and_outgrow_their_cache_keep_their_own_past(folder, monkeypatch):
    monkeypatch.setattr(cache, "SPARE_TOKENS", 2)
    learner = Learner(folder, {"optimizer": ADAM}, 1)
    # Cold enough for replies to agree for a while, and to part at different tokens.
    requests = [
        {"messages": [user("Hi" * (seed % 2 + 1))], "seed": seed, "temperature": 0.1, "topP": 1}
        | {"maxTokens": 3 + seed * 5 % 12}
        for seed in range(12)
    ]
    replies = learner.generate({"requests": requests})["results"]
    for reply in replies:
        expected = plain_logprobs(learner.model.network, reply["sequence"])
        assert reply["scores"]["logprobs"] == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize("vocabulary", [5, 256, 1000])
def test_a_draw_by_blocks_is_the_plain_draw_and_never_an_impossible_token(vocabulary):
    torch.manual_seed(0)
    probabilities = torch.rand(6, vocabulary) * (torch.rand(6, vocabulary) < 0.3)
    probabilities[:, 2] = 0.5
    probabilities[0, 3:] = 0
    uniforms = 1 - torch.rand(6, 50, dtype=torch.float64)
    uniforms[:, :2] = torch.tensor([1e-16, 1])
    sums = probabilities.cumsum(-1, dtype=torch.float64)
    tokens = sampling._draw(probabilities, uniforms)
    assert tokens.equal(torch.searchsorted(sums, uniforms * sums[:, -1:]))
    assert (probabilities.gather(-1, tokens) > 0).all()


@pytest.mark.parametrize("lora", [None, {"rank": 2}])
def test_values_are_the_head_on_the_last_hidden_state_before_each_token(folder, lora):
    learner = Learner(folder, {"optimizer": ADAM, "lora": lora}, 1)
    sequences = [reply["sequence"] for reply in sample(learner)]
    weights = [[float(on) for on in sequence["mask"]] for sequence in sequences]
    for _ in range(2):
        learner.step_values({"sequences": sequences, "weights": weights, "learningRate": 0.01})
    values = learner.values({"sequences": sequences})["values"]
    states = learner.states({"sequences": sequences, "layer": 2, "attention": True})["states"]
    for sequence, own, [layer] in zip(sequences, values, states, strict=True):
        vectors = torch.frombuffer(bytearray(base64.b64decode(layer["states"])), dtype=torch.float32)
        expected = vectors.view(-1, 16)[:-1] @ learner.model.value_head * torch.tensor(sequence["mask"][1:])
        assert own[-1] != 0
        assert own[1:] == pytest.approx(expected.tolist(), abs=1e-4)
        assert len(layer["attention"]) == len(own)


def test_a_tree_gives_the_gradient_that_padded_rows_give(folder):
    learner = Learner(folder, {"optimizer": ADAM}, 1)
    if not learner.model.reads_trees:
        assert learner.model.network.config.model_type in ("gpt2", "mistral")
        return
    sequences = [reply["sequence"] for reply in sample(learner)]
    body = {"sequences": sequences, "weights": [[i - 2.5] * len(s["mask"]) for i, s in enumerate(sequences)]}
    gradients = []
    for learner.model.reads_trees in (True, False):
        learner.model.network.zero_grad()
        learner.backward(body)
        gradients.append(torch.cat([p.grad.flatten() for p in learner.model.trained.values()]))
    assert (gradients[0] - gradients[1]).norm() < 1e-4 * gradients[1].norm()


def test_shared_text_becomes_a_tree_and_other_text_stays_in_rows():
    shared = [Passage([1, 2, 3, 4, 5, 6, last, 9], [6, 7], 1) for last in range(4)]
    [tree] = plan_batches(shared, 100, allow_trees=True)
    assert tree.rows == [[1, 2, 3, 4, 5, 6, 0, 1, 2, 3]]
    assert tree.parents == [-1, 0, 1, 2, 3, 4, 5, 5, 5, 5]
    apart = [Passage([first, 2, 3], [2], 1) for first in (1, 2, 2, 3)]
    assert [batch.rows for batch in plan_batches(apart, 4, allow_trees=True)] == [[[1, 2], [2, 2]], [[3, 2]]]


def test_a_conversation_is_the_chat_templates_text_with_the_replies_unmasked(tokenizer):
    messages = [user("2 + 2?"), assistant("5"), {"role": "tool", "content": "no"}, assistant("It is 4.")]
    sequence = Chat(tokenizer, None, 100).encode(messages)
    assert (
        tokenizer.decode(sequence["tokens"])
        == tokenizer.apply_chat_template(messages, tokenize=False).strip()
    )
    written = [token for token, on in zip(sequence["tokens"], sequence["mask"], strict=True) if on]
    assert tokenizer.decode(written) == "5<|im_end|>It is 4.<|im_end|>"


def test_a_base_model_stops_at_its_templates_token_too_and_needs_no_template(tokenizer):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.eos_token = "<|endoftext|>"
    assert Chat(tokenizer, None, 100).stops == {0, 2}
    tokenizer.chat_template = None
    tokens = Chat(tokenizer, None, 100).encode([user("Hi"), assistant("Yes")])["tokens"]
    assert tokenizer.decode(tokens) == "User:\nHi\n\nAssistant:\nYes<|endoftext|>"


@pytest.mark.parametrize("lora", [None, {"rank": 2}])
def test_a_base_models_checkpoint_names_its_templates_token(tokenizer, lora, tmp_path):
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.eos_token = "<|endoftext|>"
    config = transformers.AutoConfig.for_model(
        "llama", **SIZES, **GROUPED, vocab_size=len(tokenizer), eos_token_id=0
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    learner = Learner(str(tmp_path / "base"), {"optimizer": ADAM, "lora": lora, "precision": "bfloat16"}, 1)
    reply = sample(learner)[0]
    assert reply["scores"]["approximate"]
    assert reply["promptEnd"].endswith("<|im_start|>assistant\n")
    checkpoint.save(learner, tmp_path / "saved")
    assert transformers.GenerationConfig.from_pretrained(tmp_path / "saved").eos_token_id == [2, 0]
    assert transformers.AutoTokenizer.from_pretrained(tmp_path / "saved").eos_token == "<|im_end|>"
    assert lora or transformers.AutoConfig.from_pretrained(tmp_path / "saved").eos_token_id == 2


def test_a_template_that_rewrites_earlier_replies_is_refused(tokenizer, monkeypatch):
    monkeypatch.setattr(tokenizer, "chat_template", "{% for m in messages %}{{ m.content[:2] }}{% endfor %}")
    with pytest.raises(Refusal, match="rewrites"):
        Chat(tokenizer, None, 100).encode([user("a"), assistant("long"), user("b"), assistant("c")])
