"""The shortest cv2.face program that recognises a crop: MODEL PHOTO."""

import sys

import cv2

recogniser = cv2.face.EigenFaceRecognizer_create()  # type: ignore[attr-defined]
recogniser.read(sys.argv[1])
print(recogniser.predict(cv2.imread(sys.argv[2], cv2.IMREAD_GRAYSCALE)))
