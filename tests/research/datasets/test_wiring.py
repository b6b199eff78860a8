"""Grounding DINO and ZeST, on tiny models with random weights. This shows the wiring, and not the quality."""

import numpy as np
import pytest
import torch
import transformers as tf
from research.datasets.inputs import wood

from matseek.research.datasets.masks import GroundedSam
from matseek.research.datasets.quality import PoorPair
from matseek.research.datasets.settings import RealSettings
from matseek.research.datasets.zest import ZestSpheres

TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def write_detector(folder):
    # The model finds phrases by BERT's ids for [CLS], [SEP] and the full stop.
    words = [f"unused{number}" for number in range(1013)]
    for place, word in {
        0: "[PAD]",
        100: "[UNK]",
        101: "[CLS]",
        102: "[SEP]",
        103: "[MASK]",
        1012: ".",
    }.items():
        words[place] = word
    tokenizer = tf.BertTokenizer(
        vocab={word: place for place, word in enumerate([*words, "rusty", "metal", "wood"])}
    )
    images = tf.GroundingDinoImageProcessorPil(size={"shortest_edge": 96, "longest_edge": 160})
    tf.GroundingDinoProcessor(images, tokenizer).save_pretrained(folder)
    swin = tf.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_indices=[2, 3, 4])
    config = tf.GroundingDinoConfig(
        backbone_config=swin,
        text_config=tf.BertConfig(vocab_size=1016, **TINY).to_dict(),
        **{"d_model": 32, "num_queries": 4, "encoder_layers": 1, "decoder_layers": 2},
        **{
            "encoder_ffn_dim": 32,
            "decoder_ffn_dim": 32,
            "encoder_attention_heads": 2,
            "decoder_attention_heads": 2,
        },
    )
    tf.GroundingDinoForObjectDetection(config).save_pretrained(folder)


def test_the_detectors_best_box_and_phrase_reach_sam(tmp_path):
    write_detector(tmp_path)
    settings = RealSettings(detector=str(tmp_path), prompts=("Rusty metal", "wood"), sam_side=256)
    segment = GroundedSam(settings, "cpu")
    photo, board = np.full((120, 200, 3), 250, np.uint8), np.zeros((120, 200), bool)
    photo[10:70, 120:180], board[10:70, 120:180] = wood(0, 60), True
    certainty = 3

    def point_at_the_board(module, inputs, output):
        """[CLS] rusty metal . wood . [SEP]"""
        output.logits[:] = -9
        output.logits[0, 0, 3], output.logits[0, 2, 4] = 9, certainty
        output.pred_boxes[0, 2] = torch.tensor([150 / 200, 40 / 120, 60 / 200, 60 / 120])

    segment._detector.register_forward_hook(point_at_the_board)
    found = segment(photo)
    assert found.prompt == "wood"
    assert (found.mask & board).sum() / (found.mask | board).sum() > 0.85
    certainty = -3
    with pytest.raises(PoorPair):
        segment(photo)


def write_zest(folder):
    import diffusers
    from safetensors.torch import save_file

    blocks = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        attention_head_dim=2,
        addition_embed_type="text_time",
        addition_time_embed_dim=4,
        projection_class_embeddings_input_dim=6 * 4 + 16,
        cross_attention_dim=32,
        **blocks,
    )
    controlnet = diffusers.ControlNetModel.from_unet(unet, conditioning_embedding_out_channels=(4, 4))
    controlnet.save_pretrained(folder / "controlnet")
    vae = diffusers.AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 2, up_block_types=["UpDecoderBlock2D"] * 2, **blocks
    )
    tokenizer = tf.CLIPTokenizer(
        vocab={"<|startoftext|>": 0, "<|endoftext|>": 1}, merges=[], model_max_length=77
    )
    text = tf.CLIPTextConfig(vocab_size=2, projection_dim=16, bos_token_id=0, eos_token_id=1, **TINY)
    diffusers.StableDiffusionXLPipeline(
        vae,
        tf.CLIPTextModel(text),
        tf.CLIPTextModelWithProjection(text),
        tokenizer,
        tokenizer,
        unet,
        diffusers.EulerDiscreteScheduler(),
    ).save_pretrained(folder / "diffusion")

    # As h94/IP-Adapter lays them out.
    vision = tf.CLIPVisionConfig(image_size=32, patch_size=8, projection_dim=16, **TINY)
    tf.CLIPVisionModelWithProjection(vision).save_pretrained(folder / "adapter" / "models" / "image_encoder")
    shapes = {"image_proj.proj.weight": (4 * 32, 16), "image_proj.proj.bias": (4 * 32,)}
    shapes |= {"image_proj.norm.weight": (32,), "image_proj.norm.bias": (32,)}
    shapes |= {
        f"ip_adapter.{n}.to_{part}_ip.weight": (8, 32)
        for n in range(1, len(unet.attn_processors), 2)
        for part in "kv"
    }
    (folder / "adapter" / "sdxl_models").mkdir()
    weights = {name: torch.randn(shape) for name, shape in shapes.items()}
    save_file(weights, folder / "adapter" / "sdxl_models" / "ip-adapter_sdxl_vit-h.safetensors")
    return {name: str(folder / name) for name in ("controlnet", "diffusion", "adapter")}


def test_zest_paints_a_sphere_that_depends_on_the_patch_alone(tmp_path):
    torch.manual_seed(0)
    paint = ZestSpheres(RealSettings(diffusion_steps=3, **write_zest(tmp_path)), "cpu")
    sphere, again, other = (paint(patch, "wood") for patch in (wood(0), wood(0), 255 - wood(0)))
    assert sphere.pixels.shape == (*sphere.mask.shape, 3)
    assert sphere.mask.mean() == pytest.approx(np.pi / 4, abs=0.01)
    assert (sphere.pixels == again.pixels).all()
    assert (sphere.pixels != other.pixels).any()
