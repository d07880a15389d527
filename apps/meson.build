subdir('common')
subdir('graphrun')
subdir('schedbench')
