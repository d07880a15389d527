subdir('graphrun')
