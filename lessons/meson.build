# The built-in course, in order.
lessons = files(
  '1-creation/01-first-tensors.json', '1-creation/02-filled-and-ranges.json', '1-creation/03-random.json',
  '1-creation/04-dtypes.json', '1-creation/05-numpy.json',
  '2-shapes/06-indexing.json', '2-shapes/07-reshaping.json', '2-shapes/08-views-and-copies.json',
  '2-shapes/09-broadcasting.json', '2-shapes/10-reductions.json', '2-shapes/11-products.json',
  '3-cat-stack/12-joining.json',
  '4-device/13-devices.json',
  '5-autograd/14-gradients.json', '5-autograd/15-controlling-gradients.json',
  '5-autograd/16-training-loop.json',
  '6-extra/17-myths.json', '6-extra/18-puzzles.json',
)

embedded += {'course': custom_target(output: 'course.bundle', input: lessons,
                                     command: [files('../scripts/bundle-files'), '@OUTPUT@', '@INPUT@'])}
