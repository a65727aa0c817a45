//! Ten steps of each optimiser.

cases! {
    in f32_and_f64;
    // sgd: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.1);
    // sgd_momentum: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.05, momentum=0.9);
    // sgd_nesterov: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.05, momentum=0.9, nesterov=True);
    // sgd_weight_decay: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.05, momentum=0.9, weight_decay=0.1);
    // sgd_clip_norm: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.2, clip_norm=0.75);
    // sgd_clip_value: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.1, clip_value=0.125);
    // sgd_cosine: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'SGD', lr=0.05, momentum=0.9, schedule=cosine);
    // adam: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'Adam', lr=0.01, betas=(0.9, 0.999), eps=1e-8);
    // adam_large_eps: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'Adam', lr=0.01, betas=(0.9, 0.999), eps=0.01);
    // adam_weight_decay: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'Adam', lr=0.01, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.1);
    // adam_warmup: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'Adam', lr=0.01, betas=(0.9, 0.999), eps=1e-8, schedule=warmup);
    // adamw: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'AdamW', lr=0.01, betas=(0.9, 0.95), eps=1e-8, weight_decay=0.1);
    // adamw_recipe: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'AdamW', lr=0.01, betas=(0.9, 0.95), eps=1e-8, weight_decay=0.1, schedule=warmup_cosine, clip_norm=0.75);
    // rmsprop: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'RMSprop', lr=0.01, alpha=0.99, eps=1e-8);
    // rmsprop_centered: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'RMSprop', lr=0.005, alpha=0.9, eps=1e-3, momentum=0.5, centered=True);
    // rmsprop_recipe: |x: [3, 5], target: [3, 4], w1: [7, 5], b1: [7], w2: [4, 7], b2: [4]| train(inputs, 'RMSprop', lr=0.01, alpha=0.99, eps=1e-8, schedule=cosine, clip_norm=0.75);
}
