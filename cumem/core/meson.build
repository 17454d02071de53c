subdir('gpu')
subdir('order')
subdir('backing')
subdir('pool')
