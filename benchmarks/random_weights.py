"""Models of the real sizes and with the real processors, for a machine that cannot get weights."""

import torch
import transformers as hf


def save_detector(checkpoint, folder):
    config = hf.AutoConfig.from_pretrained(checkpoint)
    processor = hf.AutoProcessor.from_pretrained(checkpoint)
    return _save_detector(config, processor, folder)


def save_owlv2(owl_vit, folder):
    """OWLv2-base has the towers and the tokenizer of OWL-ViT, and 3,600 patches in place of 576."""
    old = hf.AutoConfig.from_pretrained(owl_vit).text_config
    config = hf.Owlv2Config(
        text_config={"bos_token_id": old.bos_token_id, "eos_token_id": old.eos_token_id},
        vision_config={"image_size": 960, "patch_size": 16},
    )
    processor = hf.Owlv2Processor(
        hf.Owlv2ImageProcessor(), hf.AutoTokenizer.from_pretrained(owl_vit)
    )
    return _save_detector(config, processor, folder)


def _save_detector(config, processor, folder):
    torch.manual_seed(0)
    model = hf.AutoModelForZeroShotObjectDetection.from_config(config)
    # The default initialisation saturates every score, which would hide any error.
    for weights in model.parameters():
        if weights.dim() > 1:
            torch.nn.init.normal_(weights, std=0.02)
    return _saved(model, processor, folder)


@torch.no_grad()
def save_smolvlm(checkpoint, folder):
    """It says yes or no at random and then stops, so it takes the path that the real one takes."""
    torch.manual_seed(0)
    processor = hf.AutoProcessor.from_pretrained(checkpoint)
    model = hf.AutoModelForImageTextToText.from_config(hf.AutoConfig.from_pretrained(checkpoint))
    model.generation_config = hf.GenerationConfig.from_pretrained(checkpoint)
    [colon], [yes], [no] = processor.tokenizer([":", " Yes", " No"]).input_ids
    read, written = model.get_input_embeddings().weight, model.get_output_embeddings().weight
    # One dimension marks the end of the prompt, and another an answer.
    read[colon, 0], written[[yes, no], 0] = 20, 1.5
    read[[yes, no], 1], written[model.generation_config.eos_token_id, 1] = 20, 1.5
    return _saved(model, processor, folder)


def _saved(model, processor, folder):
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)
